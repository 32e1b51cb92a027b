# Builds the pull request's image and tests it. This runs a fork's code, so it has no secret and can write nothing.
# canary-comment.yml posts the report.
# Replace OWNER/agent-canary@REF with the action's repository and commit, or with a submodule's path.
name: Canary

on: pull_request

permissions:
  contents: read
  packages: read
  pull-requests: read

concurrency:
  group: canary-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  canary:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          # The head itself, which the report names, and not its merge with the base.
          ref: ${{ github.event.pull_request.head.sha }}
          submodules: true
          persist-credentials: false

      # For a private base image or baseline.
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}

      - name: Build the image
        run: docker build --label "org.opencontainers.image.revision=$(git rev-parse HEAD)" --tag canary-candidate:pr .

      # The head's merge with the base, from which this file comes too. It has the config even if the branch is older.
      - uses: actions/checkout@v6
        with:
          submodules: true
          persist-credentials: false

      - uses: OWNER/agent-canary@REF
        env:
          # The target in canary.config.ts whose settings apply to the image.
          CANARY_TARGET: bot
          CANARY_IMAGE: canary-candidate:pr
          CANARY_PR: ${{ github.event.pull_request.number }}
