import { expect } from "@jest/globals";
import { readSpec } from "../../../src/api/read-spec";
import { manifestOf, type OldGroup } from "../../../src/import/scaling-group/manifest";

const identity = { clusterName: "prod", namespace: "default", name: "web" };
export const base64 = (text: string | Buffer) => Buffer.from(text).toString("base64");

const plainData = {
  ImageId: "ami-1",
  InstanceType: "m5.large",
  SecurityGroupIds: ["sg-1"],
  IamInstanceProfile: { Arn: "arn:aws:iam::1:instance-profile/path/nodes" },
  BlockDeviceMappings: [{ DeviceName: "/dev/xvda", Ebs: { VolumeSize: 80, VolumeType: "gp2", Encrypted: false } }],
  MetadataOptions: { HttpTokens: "optional", HttpPutResponseHopLimit: 1 },
  UserData: base64("#!/bin/bash\nset -o xtrace\n/etc/eks/bootstrap.sh prod\n"),
};
const plainConfiguration = {
  clusterName: "prod",
  image: "ami-1",
  instanceType: "m5.large",
  securityGroups: ["sg-1"],
  subnets: ["subnet-1", "subnet-2"],
  instanceProfileName: "nodes",
  volumes: [{ name: "/dev/xvda", size: 80, type: "gp2", encrypted: false }],
  metadataOptions: { httpTokens: "optional", httpPutHopLimit: 1 },
};

type Differences = { group?: object; data?: object; hooks?: object[]; nodes?: object[]; imageOs?: undefined };

export async function imported({ group, data, ...others }: Differences) {
  const notes: string[] = [];
  const old = {
    group: { AutoScalingGroupName: "old", MinSize: 1, MaxSize: 4, VPCZoneIdentifier: "subnet-1, subnet-2", ...group },
    data: { ...plainData, ...data },
    hooks: [],
    nodes: [],
    imageOs: "amazonlinux2",
    clusterDns: "10.100.0.10",
    ...others,
  };
  const manifest = await manifestOf(old as unknown as OldGroup, identity, (field, message) =>
    notes.push(`${field}: ${message}`),
  );
  expect(readSpec(manifest)).toMatchObject({ ok: true });
  return { manifest, notes, configuration: (manifest.spec as { eks: { configuration: object } }).eks.configuration };
}

export const registration = { labels: { team: "a" }, taints: [{ key: "gpu", value: "yes", effect: "NoSchedule" }] };

/** All that differs from the plain group, in AWS and in the manifest, and every note. */
export type Row = [name: string, differences: Differences, configuration: object, notes: string[]];

export async function expectImport(differences: Differences, expected: object, expectedNotes: string[]) {
  const { configuration, notes } = await imported(differences);
  expect(configuration).toEqual({ ...plainConfiguration, ...expected });
  expect(notes).toEqual(expectedNotes.map((note) => expect.stringContaining(note)));
}
