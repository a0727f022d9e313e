# Copy this to .github/workflows/kply.yaml.
name: kply
on: pull_request
permissions:
  contents: read
  pull-requests: write
# An older run must not write its comment over a newer one's.
concurrency:
  group: kply-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
      with:
        # The merge base needs the history.
        fetch-depth: 0
        persist-credentials: false
    # Pin a release or a commit here.
    - uses: kply/kply@main
      with:
        strict: true
