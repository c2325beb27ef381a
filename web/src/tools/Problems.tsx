import type { Groups } from "../api/types";
import { Note } from "../ui/states";

export function Problems({ result }: { result: Groups<unknown> }) {
  return result.problems.map(({ file, error }) => (
    <Note key={file}>
      {file}: {error}.
    </Note>
  ));
}
