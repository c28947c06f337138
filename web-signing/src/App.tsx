import { lazy, type ReactNode, Suspense } from "react";
import { Route, Router, Switch } from "wouter";
import { goTo } from "./lib/navigation";
import { CrashBoundary } from "./ui/CrashBoundary";
import { LoadingPage } from "./ui/LoadingPage";
import { MessagePage } from "./ui/MessagePage";

const HomePage = lazy(() => import("./pages/home/HomePage"));
const AccountPage = lazy(() => import("./pages/account/AccountPage"));
const ConsentPage = lazy(() => import("./pages/consent/ConsentPage"));
const DevicePage = lazy(() => import("./pages/consent/DevicePage"));
const LeaguePage = lazy(() => import("./pages/league/LeaguePage"));
const OperatorPage = lazy(() => import("./pages/operator/OperatorPage"));
const ReferencePage = lazy(() => import("./pages/reference/ReferencePage"));
const SignPage = lazy(() => import("./pages/sign/SignPage"));
const TracePage = lazy(() => import("./pages/trace/TracePage"));

/** The server answers these same paths with the page: see `api/src/pages.rs`. */
export function App(): ReactNode {
  return (
    <CrashBoundary>
      <Suspense fallback={<LoadingPage />}>
        <Router aroundNav={(_, href) => goTo(href)}>
          <Switch>
            <Route path="/" component={HomePage} />
            <Route path="/reference" component={ReferencePage} />
            <Route path="/league" component={LeaguePage} />
            <Route path="/account/orders/:order" component={AccountPage} />
            <Route path="/account/:section?" component={AccountPage} />
            <Route path="/operator/:section?" component={OperatorPage} />
            <Route path="/sign/:locator">
              {({ locator }) => <SignPage key={locator} locator={locator} />}
            </Route>
            <Route path="/traces/:run">{({ run }) => <TracePage run={run} />}</Route>
            <Route path="/consent/:request">
              {({ request }) => <ConsentPage key={request} request={request} />}
            </Route>
            <Route path="/device" component={DevicePage} />
            <Route component={NotFound} />
          </Switch>
        </Router>
      </Suspense>
    </CrashBoundary>
  );
}

function NotFound(): ReactNode {
  return (
    <MessagePage icon="search" title="Page not found">
      <p>Check that you copied the whole link.</p>
      <a className="button" href="/">
        Go to the home page
      </a>
    </MessagePage>
  );
}
