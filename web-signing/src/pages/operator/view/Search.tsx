import { type FormEvent, type ReactNode, useEffect, useState } from "react";
import { TextField } from "../../../ui/TextField";
import { goTo, usePlace } from "../flow/place";

/** `fromFirstPage` is for a search that narrows the paged list itself. */
type Props = { label: string; fromFirstPage?: boolean };

export function Search({ label, fromFirstPage = false }: Props): ReactNode {
  const place = usePlace();
  const { find } = place;
  const [text, setText] = useState(find);
  useEffect(() => setText(find), [find]);

  function submit(event: FormEvent): void {
    event.preventDefault();
    goTo({ ...place, find: text.trim(), after: fromFirstPage ? [] : place.after });
  }

  return (
    <search>
      <form className="finder" onSubmit={submit}>
        <TextField label={label} value={text} onChange={setText} />
        <button type="submit" className="button">
          Find
        </button>
      </form>
    </search>
  );
}
