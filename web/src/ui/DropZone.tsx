import { Upload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";

interface Props {
  title: string;
  hint: string;
  multiple?: boolean;
  small?: boolean;
  /** Also take a screenshot that is pasted anywhere on the page. */
  pastes?: boolean;
  onFiles: (files: File[]) => void;
}

export function DropZone({ title, hint, multiple, small, pastes, onFiles }: Props) {
  const [hovered, setHovered] = useState(false);
  const take = (list: FileList | null | undefined) => {
    if (list?.length) onFiles([...list].slice(0, multiple ? undefined : 1));
  };
  const onPaste = useEffectEvent((event: ClipboardEvent) => take(event.clipboardData?.files));
  useEffect(() => {
    if (!pastes) return;
    const listener = (event: ClipboardEvent) => onPaste(event);
    addEventListener("paste", listener);
    return () => removeEventListener("paste", listener);
  }, [pastes]);

  return (
    <label
      className={`drop ${small ? "small" : ""} ${hovered ? "hovered" : ""}`}
      onDragOver={(event) => {
        event.preventDefault();
        setHovered(true);
      }}
      onDragLeave={() => setHovered(false)}
      onDrop={(event) => {
        event.preventDefault();
        setHovered(false);
        take(event.dataTransfer.files);
      }}
    >
      <input
        type="file"
        className="unseen"
        multiple={multiple}
        onChange={({ target }) => {
          take(target.files);
          target.value = "";
        }}
      />
      <Upload size={small ? 20 : 26} strokeWidth={1.7} />
      <strong>{title}</strong>
      <span className="quiet">{hint}</span>
    </label>
  );
}
