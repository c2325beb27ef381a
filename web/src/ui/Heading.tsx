import type { ReactNode } from "react";

export function Heading(props: { title: string; detail?: ReactNode; children?: ReactNode }) {
  return (
    <header className="heading">
      <title>{`${props.title} · seenit`}</title>
      <div>
        <h1>{props.title}</h1>
        {props.detail && <p className="quiet">{props.detail}</p>}
      </div>
      {props.children && <div className="row">{props.children}</div>}
    </header>
  );
}
