image:
  # No image is published. Build the Dockerfile, push it, and name it here.
  repository: ig-operator
  # Empty means the chart's appVersion.
  tag: ""
imagePullSecrets: []

# The EKS cluster of groups that name none, and the one that the advisor advises.
clusterName: ""
# The service role that CloudFormation acts as. Empty means the operator's own rights.
cloudFormationRoleArn: ""
# The ARN of the boundary for every role that a stack makes.
permissionsBoundary: ""
# Names or patterns of what a group may name. null allows any, and [] none.
allowedRoles: null
allowedManagedPolicies: null
# What the crd strategy may make, as plural.group. The operator's ClusterRole follows this list.
allowedStrategyKinds:
  - rollingupgrades.upgrademgr.keikoproj.io
# Namespaces whose advice counts for every group. null means default, kube-system and the release's.
recommendationNamespaces: null
# Any other flag of `ig-operator run`, such as --poll-interval=30s.
extraArgs: []

serviceAccount:
  # For IRSA: eks.amazonaws.com/role-arn. Pod Identity needs none.
  annotations: {}

replicas: 2
resources:
  requests: { cpu: 50m, memory: 256Mi }
  limits: { memory: 512Mi }
priorityClassName: system-cluster-critical
tolerations:
  - { key: CriticalAddonsOnly, operator: Exists }
affinity:
  # Nodes that no group made, so that the operator outlives a broken group.
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
            - { key: instancemgr.keikoproj.io/image, operator: DoesNotExist }
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: ig-operator

# These three hold for the advisor too.
env: []
nodeSelector:
  kubernetes.io/os: linux
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8080"

advisor:
  enabled: false
  # Any flag of `ig-operator advise`, such as --threshold=40%.
  extraArgs: []
  serviceAccount:
    annotations: {}
  resources:
    requests: { cpu: 20m, memory: 192Mi }
    limits: { memory: 384Mi }
  tolerations: []
