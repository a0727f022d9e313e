{{ define "everywhere" }}library{{ end }}
{{ define "subcharts" }}library{{ end }}
