{{ define "everywhere" }}a{{ end }}
{{ define "siblings" }}a{{ end }}
{{ define "filled" }}{{ end }}
