# Replaces a quarter of the nodes at a time, with a longer canary soak, a pause between batches and time for slow drains.
apiVersion: instancemgr.keikoproj.io/v1alpha1
kind: InstanceGroup
metadata:
  name: rolling-update
spec:
  repair:
    enabled: true
  strategy:
    type: rollingUpdate
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
      pauseTime: 30s
      nodeReadyTimeout: 5m
      canarySoak: 2m
      drainTimeout: 1h
  eks:
    minSize: 1
    maxSize: 2
    configuration:
      clusterName: sandbox
      image: latest
      instanceType: m5.large
      subnets: [sandbox-a, sandbox-b]
      securityGroups: [sandbox-nodes]
