import { z } from "zod";
import { integer } from "../shapes";
import { type Subnet, subnets } from "./network";

export const subnetChangeShape = z.strictObject({
  id: z.enum(subnets.map(({ SubnetId }) => SubnetId)),
  /** If true, the subnet is associated with the route table that leads to an internet gateway. */
  public: z.boolean().default(false),
  mapPublicIpOnLaunch: z.boolean().default(false),
  availableIpAddressCount: integer().optional(),
});
/** By subnet id. A change alters only how EC2 describes the subnet. Launches are not affected. */
export type SubnetChanges = Map<string, z.output<typeof subnetChangeShape>>;

export function changedSubnets(changes: SubnetChanges): Subnet[] {
  return subnets.map((subnet) => {
    const change = changes.get(subnet.SubnetId);
    return {
      ...subnet,
      MapPublicIpOnLaunch: change?.mapPublicIpOnLaunch ?? subnet.MapPublicIpOnLaunch,
      AvailableIpAddressCount: change?.availableIpAddressCount ?? subnet.AvailableIpAddressCount,
    };
  });
}
