apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.loss.example.com}
spec:
  group: loss.example.com
  scope: Namespaced
  names: {kind: Disk, plural: disks}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
              tier: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
              size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
