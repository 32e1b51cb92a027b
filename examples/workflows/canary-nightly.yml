# Tests each variant of a release on each platform, as the config's `matrix` lists them, and makes one report.
# Replace OWNER/agent-canary@REF with the action's repository and commit, or with a submodule's path.
name: Canary nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
    inputs:
      tag:
        description: The tag to test, in place of the config's
        type: string

permissions:
  contents: read
  packages: read

env:
  CANARY_TAG: ${{ inputs.tag }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      matrix: ${{ steps.jobs.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
          persist-credentials: false
      - id: jobs
        uses: OWNER/agent-canary@REF
        with:
          command: matrix

  test:
    name: ${{ matrix.target }}
    needs: plan
    strategy:
      # One bad variant must not cancel the others.
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
          persist-credentials: false
      # For a private image or baseline.
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: OWNER/agent-canary@REF
        env:
          CANARY_TARGET: ${{ matrix.target }}
        with:
          artifact: canary-job-${{ matrix.target }}

  report:
    needs: [plan, test]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/download-artifact@v7
        continue-on-error: true
        with:
          pattern: canary-job-*
          path: ${{ runner.temp }}/jobs
      # A job that left no report is Not verified, because it is expected.
      - uses: OWNER/agent-canary@REF
        with:
          command: merge
          arguments: ${{ runner.temp }}/jobs --expect=${{ join(fromJSON(needs.plan.outputs.matrix).include.*.target, ',') }}
