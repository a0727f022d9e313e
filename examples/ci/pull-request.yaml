# Copy this to .github/workflows/kply.yaml.
name: kply
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
# An older run must not write its comment over a newer one's.
concurrency:
  group: kply-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
    - uses: actions/checkout@v4
      with:
        # A unit may read this repository at a tag or another branch.
        fetch-depth: 0
        persist-credentials: false
    # Pin a release or a commit here.
    - uses: kply/kply@main
      with:
        strict: true
        # A push only builds kply, into the cache that all pull requests can read.
        review: ${{ github.event_name != 'push' }}
