import "./reference.css";
import type { ReactNode } from "react";
import { useOpenApi } from "../../api/useOpenApi";
import { messageOf } from "../../lib/messageOf";
import { FailurePage } from "../../ui/FailurePage";
import { LoadingPage } from "../../ui/LoadingPage";
import { Reference } from "./view/Reference";

export default function ReferencePage(): ReactNode {
  const openApi = useOpenApi();
  if (openApi.error) return <FailurePage message={messageOf(openApi.error)} />;
  if (!openApi.value) return <LoadingPage />;
  return <Reference openApi={openApi.value} />;
}
