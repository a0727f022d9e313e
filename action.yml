name: kply
description: Checks a pull request's manifests, and keeps one comment up to date with what it changes in each cluster.
inputs:
  strict:
    description: Whether a new warning, or a build that cannot be compared, fails the job.
    default: "false"
  fail-on:
    description: With data-loss, a change that puts data at stake, or that cannot be compared, fails the job.
    default: ""
  fetch:
    description: Whether to fetch the remotes that are not vendored, from any host that the pull request names.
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
  review:
    description: With false, kply is only put on the PATH. On a push to the default branch, that caches it for all pull requests.
    default: "true"
runs:
  using: composite
  steps:
  - uses: actions/setup-go@v5
    with:
      go-version: stable
      cache: false
  # The action's own revision is built, so that pinning the action pins kply.
  - name: Name the binary
    id: binary
    shell: bash
    run: |
      key=$(bash "$GITHUB_ACTION_PATH/.ci/binary-key")
      echo "key=$key" >>"$GITHUB_OUTPUT"
      echo "$RUNNER_TEMP/kply" >>"$GITHUB_PATH"
  - name: Restore the binary
    id: restore
    uses: actions/cache/restore@v4
    with:
      key: ${{ steps.binary.outputs.key }}
      path: ${{ runner.temp }}/kply
  - name: Build the binary
    if: steps.restore.outputs.cache-hit != 'true'
    shell: bash
    # The cache may have restored something under a key that only starts with ours.
    run: |
      rm -rf "$RUNNER_TEMP/kply"
      GOWORK=off CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/kply/" ./cmd/kply
  # What a pull_request run saves, only that pull request can restore. Other events, such as pull_request_target,
  # may have a stranger's files and the default branch's cache together. And it is saved before kply reads any of them.
  - name: Save the binary
    if: steps.restore.outputs.cache-hit != 'true' && (github.event_name == 'pull_request' || github.event_name == 'push')
    uses: actions/cache/save@v4
    with:
      key: ${{ steps.binary.outputs.key }}
      path: ${{ runner.temp }}/kply
  - name: Review
    if: inputs.review != 'false'
    shell: bash
    working-directory: ${{ inputs.working-directory }}
    env:
      EVENT: ${{ github.event_name }}
      SERVER: ${{ github.server_url }}
      PULL_REQUEST: ${{ github.event.pull_request.number }}
      BASE_BRANCH: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
      BASE_COMMIT: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      HEAD_COMMIT: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      STRICT: ${{ inputs.strict }}
      FAIL_ON: ${{ inputs.fail-on }}
      FETCH: ${{ inputs.fetch }}
      FLAGS: ${{ inputs.flags }}
      COMMENT: ${{ inputs.comment }}
      DIRECTORY: ${{ inputs.working-directory }}
      GH_TOKEN: ${{ github.token }}
    run: bash "$GITHUB_ACTION_PATH/.ci/review-pull-request"
