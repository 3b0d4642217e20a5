# Pins the group to one EKS image release.
# An edit replaces no nodes until you remove the lock-upgrades annotation. Unhealthy nodes are still repaired.
apiVersion: instancemgr.keikoproj.io/v1alpha1
kind: InstanceGroup
metadata:
  name: pinned-release
  annotations:
    instancemgr.keikoproj.io/lock-upgrades: "true"
spec:
  repair:
    enabled: true
  eks:
    minSize: 1
    maxSize: 2
    configuration:
      clusterName: sandbox
      image: ssm://v20260101
      instanceType: m5.large
      subnets: [sandbox-a, sandbox-b]
      securityGroups: [sandbox-nodes]
