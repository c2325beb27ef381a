import { useId, useRef, type ReactNode } from "react";

interface Props {
  action: string;
  question: string;
  onConfirm: () => void;
  children: ReactNode;
}

/** A button for what can't be undone. `children` say what will be lost. */
export function ConfirmButton({ action, question, onConfirm, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const title = useId();
  return (
    <>
      <button onClick={() => dialog.current?.showModal()}>{action}</button>
      <dialog ref={dialog} aria-labelledby={title}>
        <form method="dialog" className="stack">
          <h2 id={title}>{question}</h2>
          <p className="quiet">{children}</p>
          <div className="row end">
            <button>Cancel</button>
            <button className="danger" onClick={onConfirm}>
              {action}
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
