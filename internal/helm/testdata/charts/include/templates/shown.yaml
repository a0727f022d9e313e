---
apiVersion: v1
kind: ConfigMap
metadata:
  name: piped
data:
  value: {{ include "twice" "a" | upper | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: by-variable
data:
  value: {{ include (print "tw" "ice") 1 | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: file
data:
  value: {{ include (print .Template.BasePath "/_part.txt") . | sha256sum | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: recursion
data:
  value: {{ include "count" 50 | len | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: no-value
data:
  value: {{ include "missing" . | len | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: template-action
data:
  value: |-
    [{{ template "twice" "b" }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: block
data:
  value: |-
    [{{ block "inline" "c" }}{{ . }}{{ end }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dollar
data:
  value: {{ include "dollar" "d" | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: changes-its-argument
data:
  value: |-
    [{{ $d := dict }}{{ include "sets" $d }}{{ include "sets" $d }}{{ $d.n }}]
