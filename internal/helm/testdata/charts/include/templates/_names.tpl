{{ define "twice" }}{{ . }}{{ . }}{{ end }}
{{ define "count" }}{{ if gt (int .) 0 }}x{{ include "count" (sub . 1) }}{{ end }}{{ end }}
{{ define "missing" }}{{ .Values.missing }}{{ end }}
{{ define "dollar" }}{{ $ }}{{ end }}
{{ define "sets" }}{{ $_ := set . "n" (add1 .n) }}{{ end }}
{{ define "endless" }}{{ include "endless" . }}{{ end }}
