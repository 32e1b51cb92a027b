# Posts the report of canary-pr.yml. This can write, so it runs only the default branch's code, and the report is only data.
# Replace OWNER/agent-canary@REF with the action's repository and commit, or with a submodule's path.
name: Canary comment

on:
  workflow_run:
    workflows: [Canary]
    types: [requested, completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

# Two at once could each post a comment.
concurrency:
  group: canary-comment-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    env:
      BRANCH: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
          persist-credentials: false

      # A push has moved the head, or a run has ended and may have no report.
      - name: Mark an old report as stale
        uses: OWNER/agent-canary@REF
        with:
          command: comment
          arguments: --refresh --repo=${{ github.repository }} --branch=${{ env.BRANCH }}

      # Outside the checkout, so that no file in it can replace code.
      - id: download
        if: github.event.action == 'completed'
        continue-on-error: true
        uses: actions/download-artifact@v7
        with:
          name: canary-report
          path: ${{ runner.temp }}/fork-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - name: Post the report
        if: steps.download.outcome == 'success'
        uses: OWNER/agent-canary@REF
        with:
          command: comment
          arguments: >-
            ${{ runner.temp }}/fork-report
            --repo=${{ github.repository }}
            --branch=${{ env.BRANCH }}
            --link=${{ github.event.workflow_run.html_url }}
