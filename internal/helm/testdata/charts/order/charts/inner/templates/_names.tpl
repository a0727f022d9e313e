{{ define "everywhere" }}inner{{ end }}
{{ define "subcharts" }}inner{{ end }}
