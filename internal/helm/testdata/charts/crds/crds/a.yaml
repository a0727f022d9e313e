apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: apples.example.com
  annotations: {a: "{{ not a template }}"}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Apple, plural: apples}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: berrys.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Berry, plural: berrys}
