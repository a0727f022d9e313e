- id: kply-check
  name: kply check
  description: Builds, renders and validates the repository's kustomizations and clusters.
  language: golang
  entry: kply check
  # Any file may be an input of a build, and one run covers them all.
  pass_filenames: false
  always_run: true
