name: world
greeting: "hello {{ .Values.name }}"
nested: "{{ .Values.greeting }}"
map: {a: "{{ .Release.Name }}"}
number: 3
