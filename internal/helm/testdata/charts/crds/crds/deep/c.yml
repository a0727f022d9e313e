apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cherrys.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Cherry, plural: cherrys}
