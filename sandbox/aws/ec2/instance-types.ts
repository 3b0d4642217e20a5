import type { Hardware, Machine } from "../../machines";
import { zones } from "./network";

export interface InstanceType extends Hardware {
  readonly name: string;
  readonly architecture: Machine["architecture"];
  readonly gpus: number;
  /** The on-demand price for Linux, in US dollars. */
  readonly hourlyPrice: number;
}

type Size = readonly [
  size: string,
  vCpus: number,
  memoryGiB: number,
  interfaces: number,
  addresses: number,
  price: number,
];

function regularSizes(gibPerCpu: number, largePrice: number): Size[] {
  const sizes = [
    ["large", 2, 3, 10],
    ["xlarge", 4, 4, 15],
    ["2xlarge", 8, 4, 15],
    ["4xlarge", 16, 8, 30],
    ["12xlarge", 48, 8, 30],
  ] as const;
  return sizes.map(([size, vCpus, interfaces, addresses]) => [
    size,
    vCpus,
    vCpus * gibPerCpu,
    interfaces,
    addresses,
    (largePrice * vCpus) / 2,
  ]);
}

const families: Record<string, readonly Size[]> = {
  t2: [
    ["micro", 1, 1, 2, 2, 0.0116],
    ["small", 1, 2, 3, 4, 0.023],
    ["medium", 2, 4, 3, 6, 0.0464],
    ["large", 2, 8, 3, 12, 0.0928],
    ["xlarge", 4, 16, 3, 15, 0.1856],
    ["2xlarge", 8, 32, 3, 15, 0.3712],
  ],
  t3: [
    ["micro", 2, 1, 2, 2, 0.0104],
    ["small", 2, 2, 3, 4, 0.0208],
    ["medium", 2, 4, 3, 6, 0.0416],
    ["large", 2, 8, 3, 12, 0.0832],
    ["xlarge", 4, 16, 4, 15, 0.1664],
    ["2xlarge", 8, 32, 4, 15, 0.3328],
  ],
  m5: regularSizes(4, 0.096),
  m5a: regularSizes(4, 0.086),
  m5d: regularSizes(4, 0.113),
  m4: [["large", 2, 8, 2, 10, 0.1]],
  m6i: regularSizes(4, 0.096),
  m7i: regularSizes(4, 0.1008),
  c5: regularSizes(2, 0.085),
  r5: regularSizes(8, 0.126),
  m6g: [["medium", 1, 4, 2, 4, 0.0385], ...regularSizes(4, 0.077)],
  g4dn: [
    ["xlarge", 4, 16, 3, 10, 0.526],
    ["2xlarge", 8, 32, 3, 10, 0.752],
    ["4xlarge", 16, 64, 3, 10, 1.204],
  ],
};

export const instanceTypes: ReadonlyMap<string, InstanceType> = new Map(
  Object.entries(families).flatMap(([family, sizes]) =>
    sizes.map(([size, vCpus, memoryGiB, interfaces, addressesPerInterface, hourlyPrice]) => {
      const name = `${family}.${size}`;
      const architecture = family === "m6g" ? "arm64" : "x86_64";
      const gpus = family === "g4dn" ? 1 : 0;
      return [
        name,
        {
          name,
          architecture,
          vCpus,
          memoryMiB: memoryGiB * 1024,
          interfaces,
          addressesPerInterface,
          gpus,
          hourlyPrice,
        },
      ] as const;
    }),
  ),
);

export function isCurrentGeneration({ name }: InstanceType): boolean {
  return !name.startsWith("m4.");
}

/** As in a real region, the newest family has not reached every zone. */
export function zonesOffering(typeName: string): readonly string[] {
  return typeName.startsWith("m7i.") ? zones.slice(0, -1) : zones;
}

export function describeInstanceType(type: InstanceType): object {
  const isXen = /^(t2|m4)\./.test(type.name);
  const bootModes = type.architecture === "arm64" ? ["uefi"] : ["legacy-bios", ...(isXen ? [] : ["uefi"])];
  const threads = type.name.startsWith("t2.") || type.architecture === "arm64" ? 1 : 2;
  const hasI386 = /^t2\.(micro|small|medium)$/.test(type.name);
  const gpu = { Name: "T4", Manufacturer: "NVIDIA", Count: type.gpus, MemoryInfo: { SizeInMiB: 16_384 } };
  return {
    InstanceType: type.name,
    CurrentGeneration: isCurrentGeneration(type),
    BareMetal: false,
    BurstablePerformanceSupported: type.name.startsWith("t"),
    Hypervisor: isXen ? "xen" : "nitro",
    SupportedUsageClasses: ["on-demand", "spot"],
    SupportedBootModes: bootModes,
    SupportedRootDeviceTypes: ["ebs"],
    SupportedVirtualizationTypes: ["hvm"],
    InstanceStorageSupported: /^(m5d|g4dn)\./.test(type.name),
    ProcessorInfo: { SupportedArchitectures: hasI386 ? ["i386", "x86_64"] : [type.architecture] },
    VCpuInfo: { DefaultVCpus: type.vCpus, DefaultCores: type.vCpus / threads, DefaultThreadsPerCore: threads },
    MemoryInfo: { SizeInMiB: type.memoryMiB },
    NetworkInfo: {
      MaximumNetworkInterfaces: type.interfaces,
      MaximumNetworkCards: 1,
      DefaultNetworkCardIndex: 0,
      NetworkCards: [{ NetworkCardIndex: 0, MaximumNetworkInterfaces: type.interfaces }],
      Ipv4AddressesPerInterface: type.addressesPerInterface,
      Ipv6AddressesPerInterface: type.addressesPerInterface,
    },
    GpuInfo: type.gpus > 0 ? { Gpus: [gpu], TotalGpuMemoryInMiB: 16_384 * type.gpus } : undefined,
  };
}
