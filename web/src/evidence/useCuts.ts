import { url } from "../api/client";
import { useFixed } from "../api/queries";
import type { Shots } from "../api/types";
import { useLingered } from "../lib/useLingered";
import type { Source } from "./sources";

/** Finding shots decodes every frame, and a longer video's would blur together on a timeline. */
const LONGEST_SECONDS = 600;

export const cutsOf = ({ shots }: Shots) => shots.slice(1).map((shot) => shot.start);

/** Where an upload's shots begin. A reference keeps too few pictures to tell. */
export function useCuts({ isUpload, width, duration, path }: Source) {
  const wanted = useLingered() && isUpload && width && duration && duration <= LONGEST_SECONDS;
  const { data } = useFixed<Shots>(wanted ? url(`${path}/shots`) : null);
  return data && cutsOf(data);
}
