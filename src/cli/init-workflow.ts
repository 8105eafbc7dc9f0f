import type { Toolchain } from './init-toolchain.js';

/** The GitHub Actions workflow for the project in `folder`, which is empty for the top of the repository. */
export function ciWorkflow(id: string, folder: string, toolchain: Toolchain): string {
  return `name: ${quoted(folder === '' ? 'realm-replay' : `realm-replay (${folder})`)}

on:
  pull_request:
  push:
    branches: [main, master]

permissions: {}

concurrency:
  group: ${id}-\${{ github.ref }}
  cancel-in-progress: \${{ github.event_name == 'pull_request' }}

jobs:
${replayJob(id, folder, toolchain)}
${commentJob(id)}`;
}

function replayJob(id: string, folder: string, { install, installIn, exec, nodeVersionFile }: Toolchain): string {
  const node = nodeVersionFile
    ? `node-version-file: ${quoted(nodeVersionFile)}`
    : `node-version: ${Number.parseInt(process.versions.node, 10)}`;
  const within = (path: string) => (path === '' ? '' : `\n        working-directory: ${quoted(path)}`);
  return `  # Needs no secrets, and reaches no service or model.
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      report: \${{ steps.upload.outputs.artifact-url }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The diff needs the merge base.
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          ${node}
          package-manager-cache: false
      - name: Install
        id: install${within(installIn)}
        run: |
          ${install.join('\n          ')}
      - name: Replay${within(folder)}
        run: |
          ${exec} realm-replay replay --coverage \\
            --reporter "markdown=$RUNNER_TEMP/reports/replay.md" --reporter "html=$RUNNER_TEMP/reports/replay.html"
      - name: Diff against the merge base
        if: \${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}${within(folder)}
        run: |
          base=$(git merge-base "origin/$GITHUB_BASE_REF" HEAD)
          ${exec} realm-replay diff "$base" \\
            --reporter "markdown=$RUNNER_TEMP/reports/diff.md" --reporter "html=$RUNNER_TEMP/reports/diff.html"
      - name: Write the job summary
        if: \${{ !cancelled() }}
        run: |
          for report in "$RUNNER_TEMP/reports/replay.md" "$RUNNER_TEMP/reports/diff.md"; do
            if [ -f "$report" ]; then { cat "$report"; echo; } >> "$GITHUB_STEP_SUMMARY"; fi
          done
      - name: Upload the reports
        id: upload
        if: \${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: ${id}
          path: \${{ runner.temp }}/reports
          if-no-files-found: ignore
          overwrite: true
`;
}

function commentJob(id: string): string {
  return `  # The only job that may write, and it runs none of the project's code. Pull requests from forks and from Dependabot
  # get a token that cannot comment, so they skip it and have the job summary alone.
  comment:
    needs: replay
    if: >-
      !cancelled() && needs.replay.outputs.report != '' && github.actor != 'dependabot[bot]' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: ${id}
      - name: Keep one comment up to date
        shell: bash
        env:
          GH_TOKEN: \${{ github.token }}
          MARKER: '<!-- ${id} -->'
          PULL_REQUEST: \${{ github.event.pull_request.number }}
          REPLAY: \${{ needs.replay.result }}
          REPORT_URL: \${{ needs.replay.outputs.report }}
        run: |
          # While the replay fails, the recordings are out of date, and their diff would mislead.
          if [ "$REPLAY" = success ]; then report=diff.md; else report=replay.md; fi
          if [ ! -f "$report" ]; then echo '### realm-replay: the replay could not start' > "$report"; fi
          { echo "$MARKER"; cat "$report"; echo; echo "[Download the HTML report]($REPORT_URL)"; } > comment.md

          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id'
          id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          elif [[ $(head -n 1 "$report") != *'No change in behaviour'* ]]; then
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@comment.md
          fi
`;
}

/** A JSON string is a YAML string too. */
function quoted(text: string): string {
  return JSON.stringify(text);
}
