name: agent-canary
description: Runs the canary on a coding agent or its image, or runs one of its subcommands. CANARY_* go in the step's env.

inputs:
  command:
    description: "`run`, or a subcommand such as `matrix`, `merge` or `comment`"
    default: run
  arguments:
    description: For Vitest or the subcommand, such as `--project acp`. Split on white space, and never given to a shell
    default: ""
  working-directory:
    description: The folder that holds canary.config.ts
    default: .
  artifact:
    description: The name under which `run` and `merge` upload the report. Empty uploads nothing
    default: canary-report
  node-version:
    description: The Node to install. Empty keeps the job's own
    default: "22"
  allow-user-namespaces:
    description: Before `run` on a GitHub-hosted Ubuntu runner, lift the restriction that stops an agent's sandbox. `false` leaves it
    default: "true"
  token:
    description: For the GitHub API. It never reaches a target
    default: ${{ github.token }}

outputs:
  matrix:
    description: "After `matrix`: the JSON for `strategy.matrix`"
    value: ${{ steps.canary.outputs.matrix }}
  report:
    description: "After `run` and `merge`: the folder that holds the report"
    value: ${{ steps.canary.outputs.report }}

# The scripts also run on macOS, which has bash 3.2 and no GNU tools.
runs:
  using: composite
  steps:
    - if: inputs.node-version != ''
      uses: actions/setup-node@v6
      with:
        node-version: ${{ inputs.node-version }}
        package-manager-cache: false

    - name: Install the project's agent-canary, or else the action's own
      id: install
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        if [ -d node_modules/agent-canary ]; then exit; fi
        if grep -qs '"node_modules/agent-canary"' package-lock.json; then
          npm ci --include=dev --no-audit --no-fund
        elif [ ! -f "$GITHUB_ACTION_PATH/node_modules/.package-lock.json" ]; then
          cd "$GITHUB_ACTION_PATH" && npm ci --include=dev --ignore-scripts --no-audit --no-fund
        fi

    # A profile for /usr/bin/bwrap would miss the copy that an agent bundles, and the one in an image.
    # The setting is the whole machine's, so it is changed only on one that is thrown away after the job.
    - name: Let an agent's sandbox use user namespaces
      id: namespaces
      if: inputs.command == 'run' && inputs.allow-user-namespaces == 'true'
      shell: bash
      run: |
        setting=kernel.apparmor_restrict_unprivileged_userns
        if [ "$(sysctl -n "$setting" 2>/dev/null)" != 1 ]; then exit 0; fi
        if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && sudo -n sysctl -w "$setting=0"; then exit 0; fi
        echo "::warning::This runner restricts user namespaces, so an agent's sandbox may not start. Run on its host: sudo sysctl -w $setting=0"

    # Inputs may hold a fork's text, such as a branch name, so they arrive as variables and are never pasted into the script.
    - name: Run agent-canary
      id: canary
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SUBCOMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        ARTIFACT: ${{ inputs.artifact }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        read -r -d '' -a words <<<"$ARGUMENTS" || true
        # Under `set -u`, bash 3.2 takes an empty array for an unset variable.
        set -- ${words[@]+"${words[@]}"}
        if [ -d node_modules/agent-canary ]; then
          cli=(node node_modules/agent-canary/bin/agent-canary.js)
          vitest=(node node_modules/vitest/vitest.mjs run)
          if [ -f vitest.canary.config.ts ]; then vitest+=(--config vitest.canary.config.ts); fi
        else
          # Its `paths` lead a config's import of 'agent-canary' to this copy. In a run, the Vitest config does that.
          cli=(env "TSX_TSCONFIG_PATH=$GITHUB_ACTION_PATH/tsconfig.json" node "$GITHUB_ACTION_PATH/bin/agent-canary.js")
          vitest=(node "$GITHUB_ACTION_PATH/node_modules/vitest/vitest.mjs" run --config "$GITHUB_ACTION_PATH/vitest.config.ts")
        fi
        if [ "$SUBCOMMAND" = run ] || [ "$SUBCOMMAND" = merge ]; then
          # By default outside the checkout, where a pull request cannot have put a report of its own.
          CANARY_OUT=${CANARY_OUT:-$(mktemp -d "$RUNNER_TEMP/canary-report.XXXXXX")}
          CANARY_OUT=$(node -p 'path.resolve(process.argv[1])' -- "$CANARY_OUT")
          export CANARY_OUT
          echo "report=$CANARY_OUT" >>"$GITHUB_OUTPUT"
          if [ -n "${ARTIFACT:-}" ] && [ -n "${GITHUB_RUN_ID:-}" ]; then
            export CANARY_LINK=${CANARY_LINK:-$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID#artifacts}
          fi
        fi
        case $SUBCOMMAND in
          run) "${vitest[@]}" "$@" ;;
          matrix)
            matrix=$("${cli[@]}" matrix "$@" | tail -n 1)
            echo "matrix=$matrix" | tee -a "$GITHUB_OUTPUT"
            ;;
          *) "${cli[@]}" "$SUBCOMMAND" "$@" ;;
        esac

    - if: ${{ !cancelled() && inputs.artifact != '' && steps.canary.outputs.report != '' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.canary.outputs.report }}
        overwrite: true
