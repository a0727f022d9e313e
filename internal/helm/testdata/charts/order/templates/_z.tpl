{{ define "everywhere" }}z{{ end }}
{{ define "siblings" }}z{{ end }}
{{ define "filled" }}z{{ end }}
