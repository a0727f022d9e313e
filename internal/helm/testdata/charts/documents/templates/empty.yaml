{{ if false }}a{{ end }}
