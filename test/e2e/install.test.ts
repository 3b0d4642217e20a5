import type { V1Deployment } from "@kubernetes/client-node";
import { describe, expect, test } from "@jest/globals";
import { projectPath } from "../../sandbox/checkout";
import { eventually, useSandbox } from "../support/harness";
import { CHART, Helm, objectsIn, OPERATOR_NAMESPACE, operatorContainerIn } from "../support/helm";

const { sandbox, cluster } = useSandbox({ operator: false, workloads: false });
const helm = await Helm.install(sandbox);

describe("the manifests", () => {
  test("the chart and the kustomization hold the same objects, with and without the advisor", async () => {
    const { [`Namespace/${OPERATOR_NAMESPACE}`]: namespace, ...kustomized } = objectsIn(
      await cluster.kubectl("kustomize", projectPath("config/default")),
    );
    expect(namespace).toBeDefined();
    expect(objectsIn(await helm.template({}))).toEqual(kustomized);

    const advisor = objectsIn(await cluster.kubectl("kustomize", projectPath("config/advisor")));
    // config/default adds this flag to each Deployment that it includes.
    (advisor["Deployment/ig-advisor"] as V1Deployment).spec!.template.spec!.containers[0].args!.push("--cluster-name=");
    expect(objectsIn(await helm.template({ advisor: { enabled: true } }))).toEqual({ ...kustomized, ...advisor });
  });

  test("the API server accepts both, and admits their pods at the restricted level", async () => {
    await helm.run(["lint", "--strict", CHART]);
    await helm.run(["install", "ig-operator", CHART, "--take-ownership", "--set", "advisor.enabled=true"]);
    await cluster.kubectl("apply", "-k", projectPath("config/default"));

    const admit = (spec: object) =>
      cluster.send("POST", `/api/v1/namespaces/${OPERATOR_NAMESPACE}/pods?dryRun=All`, {
        metadata: { name: "dry-run" },
        spec,
      });
    const deployments = await cluster.list<V1Deployment>(`/apis/apps/v1/namespaces/${OPERATOR_NAMESPACE}/deployments`);
    expect(deployments).toHaveLength(2);
    for (const { spec } of deployments) {
      await admit(spec!.template.spec!);
      await expect(admit({ ...spec!.template.spec, securityContext: {} })).rejects.toThrow(/PodSecurity.*restricted/);
    }
  });

  test("the chart's values become the image and flags, and an empty list stays a limit", async () => {
    const values = {
      image: { repository: "team/operator", tag: 20261225 },
      clusterName: "prod",
      allowedRoles: [],
      allowedManagedPolicies: ["AmazonSSM*", "a: #b"],
      extraArgs: ["--poll-interval=30s"],
    };
    expect(operatorContainerIn(await helm.template(values))).toMatchObject({
      image: "team/operator:20261225",
      args: expect.arrayContaining([
        "--cluster-name=prod",
        "--allowed-roles=",
        "--allowed-managed-policies=AmazonSSM*,a: #b",
        "--poll-interval=30s",
      ]),
    });
    await expect(helm.template({ clustername: "prod" })).rejects.toThrow("clustername");
    await expect(helm.template({ allowedStrategyKinds: null })).rejects.toThrow("allowedStrategyKinds");
  });

  test("the chart grants each strategy kind that it allows", async () => {
    const rendered = await helm.template({ allowedStrategyKinds: ["jobs.batch", "rotations.nodes.example.com"] });
    await cluster.apply(objectsIn(rendered)["ClusterRole/ig-operator"]);
    const mayCreate = async (group: string, resource: string) => {
      const user = `system:serviceaccount:${OPERATOR_NAMESPACE}:ig-operator`;
      const spec = { user, resourceAttributes: { verb: "create", group, resource, namespace: "team" } };
      const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
      return (await cluster.send<{ status: { allowed: boolean } }>("POST", path, { spec })).status.allowed;
    };
    await eventually(async () => expect(await mayCreate("nodes.example.com", "rotations")).toBe(true));
    expect(await mayCreate("batch", "jobs")).toBe(true);
    expect(await mayCreate("upgrademgr.keikoproj.io", "rollingupgrades")).toBe(false);
  });
});
