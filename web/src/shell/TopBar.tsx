import { Inbox, LibraryBig, ScanSearch, ScrollText, Settings, Wrench } from "lucide-react";
import { Link, useLocation } from "wouter";
import { polling, usePage } from "../api/queries";
import { useCan, useSession } from "../api/session";
import logo from "./logo.svg";

const PLACES = [
  { path: "/", name: "Check", icon: ScanSearch, everyone: true },
  { path: "/review", name: "Review", icon: Inbox },
  { path: "/library", name: "Library", icon: LibraryBig },
  { path: "/tools", name: "Tools", icon: Wrench, everyone: true },
  { path: "/audit", name: "Audit", icon: ScrollText },
  { path: "/settings", name: "Settings", icon: Settings, everyone: true },
];

export function TopBar() {
  const [location] = useLocation();
  const { token } = useSession();
  const reviews = useCan("review");
  const open = usePage("reviews", { limit: 1 }, { ...polling, enabled: reviews }).data?.total;
  const here = `/${location.split("/")[1]}`;
  return (
    <header className="top">
      <Link href="/" className="brand">
        <img src={logo} alt="" width={24} height={24} /> seenit
      </Link>
      <nav aria-label="Main">
        {PLACES.filter((place) => place.everyone || reviews).map(({ path, name, icon: Icon }) => (
          <Link key={path} href={path} aria-current={path === here ? "page" : undefined}>
            <Icon size={17} strokeWidth={1.8} />
            {name}
            {path === "/review" && open ? (
              <span className="count">{open > 999 ? "999+" : open}</span>
            ) : null}
          </Link>
        ))}
      </nav>
      <span className="who quiet">{token.name}</span>
    </header>
  );
}
