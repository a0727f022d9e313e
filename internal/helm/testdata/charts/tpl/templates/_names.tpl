{{ define "name" }}{{ .Chart.Name }}{{ end }}
{{ define "outer" }}({{ include "name" . }}){{ end }}
