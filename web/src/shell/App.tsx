import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { queryClient } from "../api/queries";
import { currentSession, SessionContext, signIn, takeLinkToken } from "../api/session";
import { Failure, Loading } from "../ui/states";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

export function App() {
  const session = useQuery({ queryKey: ["session"], queryFn: currentSession });
  const entry = useMutation({
    mutationFn: signIn,
    // Nothing that an earlier token could see stays in memory.
    onSuccess: async () => {
      await queryClient.cancelQueries();
      await queryClient.resetQueries();
    },
  });
  const enter = entry.mutate;
  useEffect(() => {
    const followLink = () => {
      const token = takeLinkToken();
      if (token !== undefined) enter(token);
    };
    followLink();
    addEventListener("hashchange", followLink);
    return () => removeEventListener("hashchange", followLink);
  }, [enter]);

  if (entry.isPending || session.isPending) return <Loading />;
  if (session.data === undefined) {
    return (
      <main className="entrance">
        <Failure error={session.error} retry={() => session.refetch()} />
      </main>
    );
  }
  if (!session.data) return <SignIn onToken={enter} error={entry.error} />;
  return (
    <SessionContext value={session.data}>
      <Shell />
    </SessionContext>
  );
}
