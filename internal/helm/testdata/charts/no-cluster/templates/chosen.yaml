{{- if eq (.Values.chosen | default "") "lookup-too-few" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lookup-too-few
data:
  value: {{ lookup "v1" "Secret" | toString | quote }}
{{- end }}
{{- if eq (.Values.chosen | default "") "lookup-deep" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lookup-deep
data:
  value: {{ (lookup "v1" "Secret" "shop" "a").data.password | toString | quote }}
{{- end }}
