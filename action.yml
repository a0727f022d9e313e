name: kply
description: Checks a pull request's manifests, and keeps one comment up to date with what it changes in each cluster.
inputs:
  strict:
    description: Whether a new warning, or a build that cannot be compared, fails the job.
    default: "false"
  flags:
    description: More flags for both kply check and kply diff, with blanks between them.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request. The report is in the job's summary either way.
    default: "true"
  working-directory:
    description: Where to run kply.
    default: .
runs:
  using: composite
  steps:
  - uses: actions/setup-go@v5
    with:
      go-version: stable
      cache: false
  # The action's own revision is built, so that pinning the action pins kply.
  - name: Build kply
    shell: bash
    run: |
      go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/kply/" ./cmd/kply
      echo "$RUNNER_TEMP/kply" >>"$GITHUB_PATH"
  - name: Review
    shell: bash
    working-directory: ${{ inputs.working-directory }}
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      PULL_REQUEST: ${{ github.event.pull_request.number }}
      STRICT: ${{ inputs.strict }}
      FLAGS: ${{ inputs.flags }}
      COMMENT: ${{ inputs.comment }}
      DIRECTORY: ${{ inputs.working-directory }}
      GH_TOKEN: ${{ github.token }}
    run: bash "$GITHUB_ACTION_PATH/.ci/review-pull-request"
