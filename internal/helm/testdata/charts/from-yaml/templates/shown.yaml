---
apiVersion: v1
kind: ConfigMap
metadata:
  name: scalars
data:
  value: {{ fromYaml "a: yes\nb: 0o17\nc: 017\nd: 1_000\ne: 1e3\nf: 2001-01-01\ng: ~\nh: 0x1F\ni: 1:30\nj: 089\nk: '1'\nl: !!str 1" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: number-type
data:
  value: {{ (fromYaml "a: 1").a | typeOf | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: large-number
data:
  value: {{ (fromYaml "a: 12345678").a | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: keys
data:
  value: {{ fromYaml "1: a\ntrue: b\n1.5: c\nn: d" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: repeated-key
data:
  value: {{ fromYaml "a: {b: 1}\na: {c: 2}" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: anchors
data:
  value: {{ fromYaml "a: &x {b: 1}\nc: {<<: *x, d: 2}\ne: *x" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: anchors-are-copies
data:
  value: |-
    [{{ $m := fromYaml "a: &x {b: 1}\nc: *x" }}{{ $_ := set $m.a "b" 2 }}{{ $m.c.b }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: blocks
data:
  value: {{ fromYaml "a: |\n  x\n  y\nb: >-\n  x\n  y\nc: x\n  y\nd: |+\n  x\n\n" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: indented
data:
  value: {{ fromYaml "\n  a: 1\n  b:\n  - c\n" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: documents
data:
  value: {{ fromYaml "---\na: 1\n---\nb: 2" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: empty
data:
  value: {{ list (fromYaml "") (fromYaml "# a") (fromYaml "null") (fromYaml "{}") | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: binary
data:
  value: {{ fromYaml "a: !!binary YWJj" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: broken
data:
  value: {{ fromYaml "a: [" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tab
data:
  value: {{ fromYaml "a:\n\tb: 1" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a-list
data:
  value: {{ fromYaml "- a" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: a-word
data:
  value: {{ fromYaml "a" | keys | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: each-is-new
data:
  value: |-
    [{{ $_ := set (fromYaml "a: 1") "a" 2 }}{{ (fromYaml "a: 1").a }}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: round-trip
data:
  value: {{ .Values | toYaml | fromYaml | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: array
data:
  value: {{ fromYamlArray "- 1\n- a: no\n- ~" | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: array-empty
data:
  value: {{ list (fromYamlArray "") (fromYamlArray "[]") | toJson | toString | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: array-of-a-map
data:
  value: {{ fromYamlArray "a: 1" | first | kindOf | toString | quote }}
