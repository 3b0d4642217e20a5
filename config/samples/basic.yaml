# Two on-demand AL2023 nodes. The cluster, image, subnets and security group exist only in the sandbox.
# Replace them with your own on a real cluster. The eks-cf block is the older name of eks, and has the same fields.
apiVersion: instancemgr.keikoproj.io/v1alpha1
kind: InstanceGroup
metadata:
  name: workers
spec:
  repair:
    enabled: true
  provisioner: eks-cf
  strategy:
    type: rollingUpdate
  eks-cf:
    minSize: 2
    maxSize: 4
    configuration:
      clusterName: sandbox
      image: ami-0000000000000a001
      instanceType: m5.large
      subnets: [subnet-0000000000000000a, subnet-0000000000000000b]
      securityGroups: [sg-00000000000000001]
