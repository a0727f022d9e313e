apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: elders.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Elder, plural: elders}
