version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      # These return the Problem that they recorded, only so that calls can be chained.
      exclude-functions:
        - (*github.com/kply/kply/internal/support/diag.Reporter).Warn
        - (*github.com/kply/kply/internal/support/diag.Problem).Hint
        - (*github.com/kply/kply/internal/support/diag.Problem).Suggest
        - (*github.com/kply/kply/internal/support/diag.Problem).Also
        - (*github.com/kply/kply/internal/support/diag.Problem).About
        - (*github.com/kply/kply/internal/gitops.Audit).Warn
        - (*github.com/kply/kply/resmap.ResMap).Suggest
        - (*github.com/kply/kply/internal/kube/validate.field).between
        - (*github.com/kply/kply/internal/kube/validate.field).expected
        - (*github.com/kply/kply/internal/kube/validate.field).fail
        - (*github.com/kply/kply/internal/kube/validate.field).forbid
        - (*github.com/kply/kply/internal/kube/validate.field).invalidKey
        - (*github.com/kply/kply/internal/kube/validate.field).missing
        - (*github.com/kply/kply/internal/kube/validate.field).reportAt
    gocognit:
      min-complexity: 30
    lll:
      # A ceiling: aim at 140. Generated files are exempt.
      line-length: 160
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ResId is the domain's own spelling, so ID is left out of the initialisms.
      initialisms: [API, CRD, HTTP, JSON, URL, YAML]
  exclusions:
    rules:
      - linters: [revive]
        text: "var-naming: .*Ids? should be"
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
    - goimports
