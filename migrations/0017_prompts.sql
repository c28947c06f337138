-- The wallet has been shown the step's payload more than once, so a no to one prompt says nothing of the others.
alter table steps add was_shown_again boolean not null default false;
