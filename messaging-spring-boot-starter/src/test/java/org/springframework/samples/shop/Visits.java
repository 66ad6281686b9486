package org.springframework.samples.shop;

import dev.waybill.spring.RespondTo;

/** An application's bean in a package like that of Spring's sample applications. */
public class Visits {
    @RespondTo("visits")
    public String on(String name) {
        return name;
    }
}
