import { expect, test } from "@jest/globals";
import { chooseIdentity } from "../../../src/import/scaling-group/identity";
import { stackNameOf } from "../../../src/provisioners/names";

const inCluster = { "kubernetes.io/cluster/prod": "owned" };
const owned = {
  "instancegroups.keikoproj.io/ClusterName": "prod",
  "instancegroups.keikoproj.io/Namespace": "team",
  "instancegroups.keikoproj.io/InstanceGroup": "db",
};

test.each([
  ["My_Web-20260101000000000000000001", inCluster, {}, "default/my-web"],
  ["old", { ...inCluster, "alpha.eksctl.io/nodegroup-name": "ng-1" }, {}, "default/ng-1"],
  ["old", owned, {}, "team/db"],
  ["old", { ...owned, "instancemgr.keikoproj.io/replaced-by": "a/b" }, {}, "a/b"],
  ["old", owned, { name: "new" }, "team/new"],
])("the identity for %s with %j and %j is %s", (name, tags, wanted, key) => {
  const [namespace, expectedName] = key.split("/");
  expect(chooseIdentity(name, tags, wanted)).toEqual({ clusterName: "prod", namespace, name: expectedName });
});

test.each([
  ["old", {}, {}, /Give --cluster-name/],
  ["old", inCluster, { clusterName: "test" }, /tagged for the cluster prod/],
  ["old", { ...inCluster, "eks:nodegroup-name": "ng" }, {}, /managed node group ng/],
  [stackNameOf({ clusterName: "prod", namespace: "team", name: "db" }), owned, {}, /of this operator/],
])("an identity is refused for %s with %j and %j", (name, tags, wanted, message) => {
  expect(() => chooseIdentity(name, tags, wanted)).toThrow(message);
});
