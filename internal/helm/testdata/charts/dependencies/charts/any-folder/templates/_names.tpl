{{ define "part.name" }}{{ .Chart.Name }}{{ end }}
