image:
  # No image is published. Build the Dockerfile, push the image, and set its repository here.
  repository: ig-operator
  # If this is empty, the chart's appVersion is used.
  tag: ""
imagePullSecrets: []

# The EKS cluster for groups that do not name one. The advisor also limits itself to this cluster.
clusterName: ""
# The service role that CloudFormation assumes. If this is empty, CloudFormation uses the operator's permissions.
cloudFormationRoleArn: ""
# The ARN of the permissions boundary for every role that a stack creates.
permissionsBoundary: ""
# The name or URL of the SQS queue that gets AWS's notices. If this is empty, the operator polls for spot interruptions.
interruptionQueue: ""
# Names, ARNs or patterns of the existing roles and managed policies that a group may use.
# null allows all of them, and [] allows none.
allowedRoles: null
allowedManagedPolicies: null
# The kinds that the crd strategy may create, as plural.group. The chart adds them to the operator's ClusterRole.
allowedStrategyKinds:
  - rollingupgrades.upgrademgr.keikoproj.io
# Namespaces whose spot recommendations apply to any group.
# If this is null, they are `default`, `kube-system` and the release's namespace.
recommendationNamespaces: null
# Additional flags for `ig-operator run`, such as --poll-interval=30s.
extraArgs: []

serviceAccount:
  # For IRSA, set eks.amazonaws.com/role-arn here. Pod Identity needs no annotation.
  annotations: {}

replicas: 2
resources:
  requests: { cpu: 50m, memory: 256Mi }
  limits: { memory: 512Mi }
priorityClassName: system-cluster-critical
tolerations:
  - { key: CriticalAddonsOnly, operator: Exists }
affinity:
  # Prefer nodes that belong to no InstanceGroup, so that a broken group cannot take the operator down.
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

# proxy, env, nodeSelector and podAnnotations apply to both the operator and the advisor.
proxy:
  # The proxy for calls to AWS, such as http://proxy.example.com:3128.
  url: ""
  # Hosts, domains and address ranges to reach directly. The API server and Pod Identity need no entry.
  noProxy: []
  # For a proxy that inspects TLS: a ConfigMap that has its CA certificate under the key ca.crt.
  caConfigMap: ""
env: []
nodeSelector:
  kubernetes.io/os: linux
podAnnotations:
  prometheus.io/scrape: "true"
  prometheus.io/port: "8080"

advisor:
  enabled: false
  # Additional flags for `ig-operator advise`, such as --threshold=40%.
  extraArgs: []
  serviceAccount:
    annotations: {}
  resources:
    requests: { cpu: 20m, memory: 192Mi }
    limits: { memory: 384Mi }
  tolerations: []
