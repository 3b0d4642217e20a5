# Uses an existing role and instance profile, so the stack creates no IAM resources.
# On a real cluster, first add the role to the IAM policies. See docs/security.md#extending-the-policies.
apiVersion: instancemgr.keikoproj.io/v1alpha1
kind: InstanceGroup
metadata:
  name: existing-role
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
      roleName: sandbox-nodes
      instanceProfileName: sandbox-nodes
      keyPairName: sandbox
