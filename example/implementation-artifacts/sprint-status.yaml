# The tracker of the sample project, in the form that BMAD 6 writes.

generated: 2026-11-02
last_updated: 2026-12-11
project: Plumbline
tracking_system: file-system
story_location: implementation-artifacts

development_status:
  epic-1: done
  1-1-create-an-estimate-with-sections: done
  1-2-price-a-line-from-quantity-and-rate: done
  1-3-nest-and-move-sections: done
  1-4-edit-lines-from-the-keyboard: done
  1-5-apply-waste-and-markup: done
  epic-1-retrospective: done

  epic-2: in-progress
  2-1-import-a-csv-price-list: done
  2-2-convert-supplier-units: done
  2-3-match-lines-to-supplier-items: done
  2-4-warn-when-a-price-has-changed: in-progress
  2-5-fetch-harrow-timber-prices-nightly: blocked
  2-6-read-price-lists-from-pdfs: dropped
  epic-2-retrospective: optional

  epic-3: in-progress
  3-1-freeze-an-estimate-as-a-revision: done
  3-2-render-the-quote-as-a-pdf: done
  3-3-let-the-client-accept-online: review
  3-4-compare-two-revisions: in-progress
  3-5-remind-the-client-before-a-quote-expires: ready-for-dev
  epic-3-retrospective: optional

  epic-4: in-progress
  4-1-open-an-estimate-with-no-signal: in-progress
  4-2-record-measurements-offline: ready-for-dev
  4-3-attach-photos-to-a-line: backlog
  4-4-settle-conflicts-after-a-sync: backlog
  epic-4-retrospective: optional
