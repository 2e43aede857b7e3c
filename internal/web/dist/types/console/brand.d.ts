export declare const brand: import("lit-html").TemplateResult<1>;
