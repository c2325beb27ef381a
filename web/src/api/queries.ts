import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from "@tanstack/react-query";
import { ApiError, request, url, type Params } from "./client";
import type { Job, Page } from "./types";

const POLL_MS = 400;
const LIST_POLL_MS = 10_000;

export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

/** A revoked token or an expired session leads back to the sign-in page. */
function onError(error: Error) {
  if (hasStatus(error, 401) && queryClient.getQueryData(["session"])) {
    void queryClient.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
  }
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // The server is often on this machine, so being offline is no reason to stop asking.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 1 && hasStatus(error, 0),
    },
    mutations: { networkMode: "always" },
  },
});

/** Ask again for everything that a change can affect. Pictures and matrices never change. */
export const refresh = () =>
  queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "fixed" });

type Options<T> = Omit<UseQueryOptions<T>, "queryKey" | "queryFn">;

export function useApi<T>(path: string, params: Params = {}, options: Options<T> = {}) {
  return useQuery<T>({
    queryKey: ["live", path, params],
    queryFn: ({ signal }) => request(url(path, params), { signal }),
    ...options,
  });
}

export function useFixed<T>(address: string | null, options: Options<T> = {}) {
  return useQuery<T>({
    queryKey: ["fixed", address],
    queryFn: ({ signal }) => request(address!, { signal }),
    enabled: address !== null,
    staleTime: Infinity,
    gcTime: 30_000,
    ...options,
  });
}

export function usePage<T>(path: string, params: Params, options: Options<Page<T>> = {}) {
  return useApi<Page<T>>(path, params, { placeholderData: keepPreviousData, ...options });
}

export function useJob<T extends Job = Job>(id: string) {
  return useApi<T>(`jobs/${id}`, undefined, {
    refetchInterval: ({ state }) => (state.data && !state.data.finished ? POLL_MS : false),
  });
}

export function useJobs(params: Params) {
  return usePage<Job>("jobs", params, {
    refetchInterval: ({ state }) =>
      state.data?.items.some((job) => !job.finished) ? 2 * POLL_MS : LIST_POLL_MS,
  });
}

export const polling = { refetchInterval: LIST_POLL_MS };

/** A change on the server. It counts as pending until what is on screen has caught up. */
export function useChange<Input = void, Output = unknown>(
  change: (input: Input) => Promise<Output>,
) {
  return useMutation({ mutationFn: change, onSettled: refresh });
}
