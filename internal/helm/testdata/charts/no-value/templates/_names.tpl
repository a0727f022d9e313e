{{ define "missing" }}{{ .Values.missing }}{{ end }}
