# Tags the group so that cluster-autoscaler can discover it. Set minSize to 0 to let it scale to zero and back.
apiVersion: instancemgr.keikoproj.io/v1alpha1
kind: InstanceGroup
metadata:
  name: autoscaler
  annotations:
    instancemgr.keikoproj.io/cluster-autoscaler-enabled: "true"
spec:
  repair:
    enabled: true
  eks:
    minSize: 1
    maxSize: 2
    configuration:
      clusterName: sandbox
      image: latest
      instanceType: m5.large
      subnets: [sandbox-a, sandbox-b]
      securityGroups: [sandbox-nodes]
      labels:
        example.com/pool: batch
      suspendProcesses: [AZRebalance]
      metricsCollection: [all]
