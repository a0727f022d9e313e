# The constants that the API server gives to absent fields, and that its OpenAPI
# documents leave out. Defaults that depend on other fields are code, in package
# apiserver. The tests of package plan hold both against a real server.
admissionregistration.v1.MatchResources: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}
admissionregistration.v1.MutatingWebhook:
  <<: &webhook {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
  reinvocationPolicy: Never
admissionregistration.v1.NamedRuleWithOperations: {scope: "*"}
admissionregistration.v1.RuleWithOperations: {scope: "*"}
admissionregistration.v1.ServiceReference: {port: 443}
admissionregistration.v1.ValidatingAdmissionPolicySpec: {failurePolicy: Fail}
admissionregistration.v1.ValidatingWebhook: *webhook
apiextensions.v1.CustomResourceDefinitionSpec: {conversion: {strategy: None}}
apiextensions.v1.ServiceReference: {port: 443}
apiregistration.v1.ServiceReference: {port: 443}
apps.v1.DaemonSetSpec: {revisionHistoryLimit: 10}
apps.v1.DaemonSetUpdateStrategy: {type: RollingUpdate}
apps.v1.DeploymentSpec: {progressDeadlineSeconds: 600, replicas: 1, revisionHistoryLimit: 10}
apps.v1.DeploymentStrategy: {type: RollingUpdate}
apps.v1.ReplicaSetSpec: {replicas: 1}
apps.v1.RollingUpdateDaemonSet: {maxSurge: 0, maxUnavailable: 1}
apps.v1.RollingUpdateDeployment: {maxSurge: 25%, maxUnavailable: 25%}
apps.v1.RollingUpdateStatefulSetStrategy: {partition: 0}
apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
apps.v1.StatefulSetSpec: {persistentVolumeClaimRetentionPolicy: {}, podManagementPolicy: OrderedReady, replicas: 1, revisionHistoryLimit: 10}
autoscaling.v1.HorizontalPodAutoscalerSpec: {minReplicas: 1}
autoscaling.v2.HorizontalPodAutoscalerSpec:
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
  minReplicas: 1
batch.v1.CronJobSpec: {concurrencyPolicy: Allow, failedJobsHistoryLimit: 1, successfulJobsHistoryLimit: 3, suspend: false}
batch.v1.PodFailurePolicyOnPodConditionsPattern: {status: "True"}
core.v1.ClientIPConfig: {timeoutSeconds: 10800}
core.v1.ConfigMapVolumeSource: &files {defaultMode: 420}
core.v1.Container: &container {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
core.v1.DownwardAPIVolumeSource: *files
core.v1.EndpointPort: {protocol: TCP}
core.v1.EphemeralContainer: *container
core.v1.GRPCAction: {service: ""}
core.v1.HTTPGetAction: {path: /, scheme: HTTP}
core.v1.HostPathVolumeSource: {type: ""}
core.v1.ObjectFieldSelector: {apiVersion: v1}
core.v1.PersistentVolumeClaimSpec: {volumeMode: Filesystem}
core.v1.PersistentVolumeClaimStatus: {phase: Pending}
core.v1.PersistentVolumeSpec: {persistentVolumeReclaimPolicy: Retain, volumeMode: Filesystem}
core.v1.PodSpec: {dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}
core.v1.Probe: {failureThreshold: 3, periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1}
core.v1.ProjectedVolumeSource: *files
core.v1.Secret: {type: Opaque}
core.v1.SecretVolumeSource: *files
core.v1.ServiceAccountTokenProjection: {expirationSeconds: 3600}
core.v1.ServiceSpec: {sessionAffinity: None, type: ClusterIP}
core.v1.SessionAffinityConfig: {clientIP: {}}
discovery.v1.EndpointPort: {name: "", protocol: TCP}
flowcontrol.v1.FlowSchemaSpec: {matchingPrecedence: 1000}
networking.v1.IngressClassParametersReference: {scope: Cluster}
networking.v1.NetworkPolicyPort: {protocol: TCP}
rbac.v1.RoleRef: {apiGroup: rbac.authorization.k8s.io}
scheduling.v1.PriorityClass: {preemptionPolicy: PreemptLowerPriority}
storage.v1.CSIDriverSpec:
  attachRequired: true
  fsGroupPolicy: ReadWriteOnceWithFSType
  podInfoOnMount: false
  requiresRepublish: false
  seLinuxMount: false
  storageCapacity: false
  volumeLifecycleModes: [Persistent]
storage.v1.StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
