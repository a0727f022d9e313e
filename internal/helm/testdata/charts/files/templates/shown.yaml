---
apiVersion: v1
kind: ConfigMap
metadata:
  name: names
data:
  value: |-
    [{{ range $name, $_ := .Files }}{{ $name }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: get
data:
  value: {{ .Files.Get "conf/a.conf" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: get-missing
data:
  value: {{ .Files.Get "missing" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: not-files
data:
  value: {{ list (.Files.Get "values.yaml") (.Files.Get "Chart.yaml") (.Files.Get "templates/shown.yaml") (.Files.Get "./conf/a.conf") | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bytes
data:
  value: {{ .Files.GetBytes "conf/b.conf" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bytes-missing
data:
  value: {{ .Files.GetBytes "missing" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: binary
data:
  value: {{ .Files.Get "data.bin" | b64enc | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: byte-order-mark
data:
  value: {{ .Files.Get "marked.txt" | len | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines
data:
  value: {{ .Files.Lines "conf/a.conf" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines-unended
data:
  value: {{ .Files.Lines "conf/b.conf" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines-windows
data:
  value: {{ .Files.Lines "windows.txt" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lines-missing
data:
  value: {{ .Files.Lines "missing" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: star
data:
  value: |-
    [{{ range $name, $_ := .Files.Glob "conf/*" }}{{ $name }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: stars
data:
  value: |-
    [{{ range $name, $_ := .Files.Glob "**.conf" }}{{ $name }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: stars-and-slash
data:
  value: |-
    [{{ range $name, $_ := .Files.Glob "conf/**/*.conf" }}{{ $name }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: braces
data:
  value: |-
    [{{ range $name, $_ := .Files.Glob "{conf/[a].conf,d?ta.bin}" }}{{ $name }} {{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bad-pattern
data:
  value: {{ .Files.Glob "[" | len | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config
data:
  value: {{ (.Files.Glob "conf/**").AsConfig | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: secrets
data:
  value: {{ (.Files.Glob "conf/*").AsSecrets | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: none
data:
  value: {{ (.Files.Glob "missing").AsConfig | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: get-of-glob
data:
  value: {{ (.Files.Glob "conf/*").Get "conf/b.conf" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: as-template
data:
  value: {{ tpl (.Files.Get "conf/deep/c.conf") . | toString | quote }}
