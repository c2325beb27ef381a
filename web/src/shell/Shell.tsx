import { Compass, Lock } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { useCan } from "../api/session";
import { CheckPage } from "../check/CheckPage";
import { JobPage } from "../check/JobPage";
import { LibraryPage } from "../library/LibraryPage";
import { ReferencePage } from "../library/ReferencePage";
import { AuditPage } from "../review/AuditPage";
import { ReviewPage } from "../review/ReviewPage";
import { ApiPage } from "../settings/ApiPage";
import { SettingsPage } from "../settings/SettingsPage";
import { ToolsPage } from "../tools/ToolsPage";
import { Empty } from "../ui/states";
import { TopBar } from "./TopBar";

function ForReviewers({ children }: { children: ReactNode }) {
  return useCan("review") ? children : <Empty icon={Lock} title="This needs the review role" />;
}

export function Shell() {
  const [location] = useLocation();
  const main = useRef<HTMLElement>(null);
  // As after a page load, a screen reader starts again from the top.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [location]);

  return (
    <>
      <TopBar />
      <main ref={main} tabIndex={-1}>
        <Switch>
          <Route path="/" component={CheckPage} />
          <Route path="/jobs/:id">{({ id }) => <JobPage key={id} id={id} />}</Route>
          <Route path="/review/:id?">
            {({ id }) => (
              <ForReviewers>
                <ReviewPage key={id} first={id} />
              </ForReviewers>
            )}
          </Route>
          <Route path="/library/:id?">
            {({ id }) => (
              <ForReviewers>
                {/* Kept while a reference is open, so that the search and the page are too. */}
                <LibraryPage hidden={Boolean(id)} />
                {id && <ReferencePage key={id} id={id} />}
              </ForReviewers>
            )}
          </Route>
          <Route path="/audit">
            <ForReviewers>
              <AuditPage />
            </ForReviewers>
          </Route>
          <Route path="/tools/:tool?">{({ tool }) => <ToolsPage tool={tool} />}</Route>
          <Route path="/settings" component={SettingsPage} />
          <Route path="/api" component={ApiPage} />
          <Route>
            <Empty icon={Compass} title="There is no such page">
              <Link href="/">Check a file</Link>
            </Empty>
          </Route>
        </Switch>
      </main>
    </>
  );
}
